#!lua
-- Gives a caller the next slot of a source's rate limit. A caller has at most one slot in the
-- future, so callers who must wait are served in turn, however many scans each has.
-- KEYS  slots (the latest, newest first), turns (each caller's slot), pause
-- ARGV  caller, requests, span (ms)
-- Returns {1, ms until the slot}, or {0, ms until it is worth asking again}.
local paused = redis.call('PTTL', KEYS[3])
if paused > 0 then return {0, paused} end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local turn = tonumber(redis.call('HGET', KEYS[2], ARGV[1])) or 0
if turn > now then return {0, turn - now} end

local oldest = tonumber(redis.call('LINDEX', KEYS[1], ARGV[2] - 1))
local slot = math.max(now, oldest and oldest + ARGV[3] or 0)
redis.call('LPUSH', KEYS[1], slot)
redis.call('LTRIM', KEYS[1], 0, ARGV[2] - 1)
redis.call('HSET', KEYS[2], ARGV[1], slot)
redis.call('PEXPIRE', KEYS[1], slot - now + ARGV[3])
redis.call('PEXPIRE', KEYS[2], slot - now + ARGV[3])
return {1, slot - now}
