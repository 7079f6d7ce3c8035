#!lua
-- Replaces a scan's state and appends to its logs, if nothing came between.
-- KEYS  scan, log
-- ARGV  holder, lease (ms), version read, new version, state, retention (ms), then the log's new
--       fields and values in pairs.
--       With no holder the lease is neither checked nor touched. A lease of 0 releases it.
-- Returns 1 if it committed, 0 if the version or the lease has changed or a key is gone.
local holder, lease = ARGV[1], ARGV[2]
local scan = redis.call('HMGET', KEYS[1], 'holder', 'version')
if scan[2] ~= ARGV[3] or (holder ~= '' and scan[1] ~= holder) then return 0 end
if redis.call('EXISTS', KEYS[2]) == 0 then return 0 end

for i = 7, #ARGV, 2 do redis.call('HSET', KEYS[2], ARGV[i], ARGV[i + 1]) end
redis.call('HSET', KEYS[1], 'version', ARGV[4], 'state', ARGV[5])
if holder ~= '' and lease == '0' then
  redis.call('HDEL', KEYS[1], 'holder', 'held_until')
elseif holder ~= '' then
  local time = redis.call('TIME')
  redis.call('HSET', KEYS[1], 'held_until', time[1] * 1000 + math.floor(time[2] / 1000) + lease)
end
redis.call('PEXPIRE', KEYS[1], ARGV[6])
redis.call('PEXPIRE', KEYS[2], ARGV[6])
return 1
