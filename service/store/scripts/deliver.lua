#!lua flags=allow-oom
-- Notes a reply. Allowed in a full Redis, so that what a scan collected stays readable.
-- KEYS  scan
-- ARGV  the position sent, the position confirmed, the reference to that
-- include note_read
if redis.call('HEXISTS', KEYS[1], 'version') == 1 then note_read(KEYS[1], unpack(ARGV)) end
return 1
