#!lua flags=allow-oom
-- Lists a scan under each filter that it meets, in place of those that it met before. Allowed in a
-- full Redis, since it also clears expired scans away.
-- KEYS  listings (one set in lexical order), entries (each scan's revision and members), due
-- ARGV  scan, revision, ms until it is due for another look, then its members. With no members the
--       scan is removed. An older revision changes nothing; a revision of -1 always applies.
local scan, revision = ARGV[1], tonumber(ARGV[2])
local words = {}
for word in string.gmatch(redis.call('HGET', KEYS[2], scan) or '', '%S+') do words[#words + 1] = word end
if revision >= 0 and (tonumber(words[1]) or 0) > revision then return 0 end
if #words > 1 then redis.call('ZREM', KEYS[1], unpack(words, 2)) end

if #ARGV == 3 then
  redis.call('HDEL', KEYS[2], scan)
  redis.call('ZREM', KEYS[3], scan)
  return 1
end
for i = 4, #ARGV do redis.call('ZADD', KEYS[1], 0, ARGV[i]) end
redis.call('HSET', KEYS[2], scan, revision .. ' ' .. table.concat(ARGV, ' ', 4))
local time = redis.call('TIME')
redis.call('ZADD', KEYS[3], time[1] * 1000 + math.floor(time[2] / 1000) + ARGV[3], scan)
return 1
