#!lua
-- Puts scans on a roster, and takes those that are due for a look. A scan that is
-- taken stays on it, due again after the delay.
-- KEYS  roster
-- ARGV  delay (ms), how many to take, then the scans to put
-- Returns the scans taken.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
for i = 3, #ARGV do redis.call('ZADD', KEYS[1], now + ARGV[1], ARGV[i]) end
local due = redis.call('ZRANGE', KEYS[1], '-inf', now, 'BYSCORE', 'LIMIT', 0, ARGV[2])
for _, scan in ipairs(due) do redis.call('ZADD', KEYS[1], now + ARGV[1], scan) end
return due
