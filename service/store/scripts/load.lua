#!lua flags=no-writes
-- Reads a scan.
-- KEYS  scan, log
-- Returns {format, state, version, delivered, unread, whether the log exists}.
local scan = redis.call('HMGET', KEYS[1], 'format', 'state', 'version', 'delivered', 'unread')
scan[6] = redis.call('EXISTS', KEYS[2])
return scan
