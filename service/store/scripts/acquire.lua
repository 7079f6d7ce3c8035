#!lua
-- Takes a scan's lease, unless another holds it. Redis's clock alone decides when a lease lapses.
-- KEYS  scan, log, groups
-- ARGV  holder, lease (ms)
-- Returns what load.lua does and whether another's lease had lapsed, or nil if another holds it.
-- include read_scan
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local lease = redis.call('HMGET', KEYS[1], 'holder', 'held_until')
if lease[1] ~= ARGV[1] and (tonumber(lease[2]) or 0) > now then return false end

local scan = read_scan(true)
scan[10] = (lease[1] and lease[1] ~= ARGV[1]) and 1 or 0
if scan[2] then redis.call('HSET', KEYS[1], 'holder', ARGV[1], 'held_until', now + ARGV[2]) end
return scan
