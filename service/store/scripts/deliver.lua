#!lua flags=allow-oom
-- Notes how far into the log a reply has reached. Allowed in a full Redis, so that what a scan
-- collected stays readable.
-- KEYS  scan
-- ARGV  position, the reference to it
local scan = redis.call('HMGET', KEYS[1], 'version', 'delivered')
if scan[1] and tonumber(ARGV[1]) > (tonumber(scan[2]) or 0) then
  redis.call('HSET', KEYS[1], 'delivered', ARGV[1], 'unread', ARGV[2])
end
return 1
