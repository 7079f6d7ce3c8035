#!lua flags=allow-oom
-- Takes the scans of the index that are due for a look, and makes them due again after the delay.
-- Allowed in a full Redis, since it is the first step in clearing expired scans away.
-- KEYS  due
-- ARGV  delay (ms), how many to take
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local due = redis.call('ZRANGE', KEYS[1], '-inf', now, 'BYSCORE', 'LIMIT', 0, ARGV[2])
for _, scan in ipairs(due) do redis.call('ZADD', KEYS[1], now + ARGV[1], scan) end
return due
