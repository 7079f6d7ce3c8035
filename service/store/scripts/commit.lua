#!lua
-- Replaces a scan's state and appends to its logs, if nothing came between.
-- KEYS  scan, log, groups
-- ARGV  holder, lease (ms), version read, new version, state, retention (ms), the frozen part if
--       the scan moves to format 2, the three of deliver.lua if a reply goes with this commit, how
--       many groups changed, then fields and values in pairs: those groups, and the log's new entries.
--       With no holder the lease is neither checked nor touched. One that nobody holds is taken, and
--       a length of 0 releases it.
-- Returns 1 if it committed, 0 if the version has changed, another has the lease or a key is gone.
-- include may_write
-- include note_read
local holder, lease = ARGV[1], ARGV[2]
if not may_write(holder, ARGV[3]) then return 0 end
if redis.call('PEXPIRE', KEYS[2], ARGV[6]) == 0 then return 0 end

-- Lua unpacks only a few thousand values at once.
local function put(key, from, to)
  for i = from, to, 1000 do redis.call('HSET', key, unpack(ARGV, i, math.min(i + 999, to))) end
end
if ARGV[7] ~= '' then redis.call('HSET', KEYS[1], 'format', '2', 'frozen', ARGV[7]) end
if ARGV[8] ~= '' then note_read(KEYS[1], ARGV[8], ARGV[9], ARGV[10]) end
local last_group = 11 + 2 * ARGV[11]
put(KEYS[3], 12, last_group)
put(KEYS[2], last_group + 1, #ARGV)
redis.call('PEXPIRE', KEYS[3], ARGV[6])
if holder ~= '' and lease ~= '0' then
  local time = redis.call('TIME')
  local held_until = time[1] * 1000 + math.floor(time[2] / 1000) + lease
  redis.call('HSET', KEYS[1], 'version', ARGV[4], 'state', ARGV[5], 'holder', holder, 'held_until', held_until)
else
  redis.call('HSET', KEYS[1], 'version', ARGV[4], 'state', ARGV[5])
  if holder ~= '' then redis.call('HDEL', KEYS[1], 'holder', 'held_until') end
end
redis.call('PEXPIRE', KEYS[1], ARGV[6])
return 1
