#!lua
-- Holds back every request on one source and credential. It never shortens a pause.
-- KEYS  pause
-- ARGV  length (ms)
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[1]) then
  redis.call('SET', KEYS[1], 1, 'PX', ARGV[1])
end
return 1
