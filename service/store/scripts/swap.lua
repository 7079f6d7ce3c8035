#!lua
-- Sets several keys, if each still holds what was read. An empty value stands for no key.
-- KEYS  any, in one hash slot
-- ARGV  for each key: the value read, the new value, and its lifetime (ms; 0 for ever)
-- Returns 1 if it set them, 0 if one had changed.
for i, key in ipairs(KEYS) do
  if (redis.call('GET', key) or '') ~= ARGV[3 * i - 2] then return 0 end
end
for i, key in ipairs(KEYS) do
  local value, lifetime = ARGV[3 * i - 1], ARGV[3 * i]
  if value == ARGV[3 * i - 2] then
    -- Only checked.
  elseif value == '' then
    redis.call('DEL', key)
  elseif lifetime == '0' then
    redis.call('SET', key, value)
  else
    redis.call('SET', key, value, 'PX', lifetime)
  end
end
return 1
