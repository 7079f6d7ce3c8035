#!lua flags=allow-oom
-- Enters a worklist in some listings, takes it out of the others, and clears expired ones away.
-- KEYS  listings
-- ARGV  its member, the position before which members have expired, its life (ms), in how many of the
--       listings it belongs, from the first on
for i, key in ipairs(KEYS) do
  redis.call('ZREMRANGEBYLEX', key, '-', '(' .. ARGV[2])
  if i > tonumber(ARGV[4]) then
    redis.call('ZREM', key, ARGV[1])
  else
    redis.call('ZADD', key, 0, ARGV[1])
    if redis.call('PTTL', key) < tonumber(ARGV[3]) then redis.call('PEXPIRE', key, ARGV[3]) end
  end
end
return 1
