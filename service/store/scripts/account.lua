#!lua
-- Books one event of a scan on its principal's and its tenant's accounts, if both have room.
-- KEYS  for each account: requests (a count that expires with its window), open (scans by
--       deadline), stored (bytes by scan, and their total), expiring (scans by expiry)
-- ARGV  event ('open', 'request' or 'close'), scan, its stored bytes, ms to its deadline, ms to its
--       expiry; then for each account: quota, its window (ms), most open scans, most stored bytes.
--       A limit of 0 is none.
-- Returns nil, or {account's number, the limit that has no room, ms until it may have}.
local event, scan, bytes = ARGV[1], ARGV[2], tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local accounts = {}
for i = 0, #KEYS / 4 - 1 do
  accounts[i + 1] = {
    requests = KEYS[4 * i + 1], open = KEYS[4 * i + 2],
    stored = KEYS[4 * i + 3], expiring = KEYS[4 * i + 4],
    quota = tonumber(ARGV[4 * i + 6]), window = ARGV[4 * i + 7],
    most_open = tonumber(ARGV[4 * i + 8]), most_stored = tonumber(ARGV[4 * i + 9]),
  }
end

local function keep(key, ms)
  if redis.call('PTTL', key) < tonumber(ms) then redis.call('PEXPIRE', key, ms) end
end

local function until_first(key)
  return math.max((tonumber(redis.call('ZRANGE', key, 0, 0, 'WITHSCORES')[2]) or now) - now, 0)
end

local function store(account, id, size)
  local change = size - (tonumber(redis.call('HGET', account.stored, id)) or 0)
  if change ~= 0 then redis.call('HINCRBY', account.stored, 'total', change) end
  if size == 0 then
    redis.call('HDEL', account.stored, id)
    redis.call('ZREM', account.expiring, id)
    return
  end
  redis.call('HSET', account.stored, id, size)
  redis.call('ZADD', account.expiring, now + ARGV[5], id)
  keep(account.stored, ARGV[5])
  keep(account.expiring, ARGV[5])
end

-- What is stored is so already, whatever the answer will be.
for _, account in ipairs(accounts) do
  if account.most_stored > 0 then
    local gone = redis.call('ZRANGE', account.expiring, '-inf', now, 'BYSCORE', 'LIMIT', 0, 1000)
    for _, id in ipairs(gone) do store(account, id, 0) end
    if scan ~= '' then store(account, scan, bytes) end
  end
  if event == 'close' then redis.call('ZREM', account.open, scan) end
end
if event == 'close' then return false end

for number, account in ipairs(accounts) do
  if account.quota > 0 and (tonumber(redis.call('GET', account.requests)) or 0) >= account.quota then
    return {number, 'quota', redis.call('PTTL', account.requests)}
  end
  if account.most_stored > 0 and scan ~= '' and
      (tonumber(redis.call('HGET', account.stored, 'total')) or 0) >= account.most_stored then
    return {number, 'max_stored_bytes', until_first(account.expiring)}
  end
  if event == 'open' and account.most_open > 0 then
    redis.call('ZREMRANGEBYSCORE', account.open, '-inf', now)
    if not redis.call('ZSCORE', account.open, scan) and
        redis.call('ZCARD', account.open) >= account.most_open then
      return {number, 'max_open_scans', until_first(account.open)}
    end
  end
end

for _, account in ipairs(accounts) do
  if event == 'open' and account.most_open > 0 then
    redis.call('ZADD', account.open, now + ARGV[4], scan)
    keep(account.open, ARGV[4])
  elseif event == 'request' and account.quota > 0 then
    if redis.call('INCR', account.requests) == 1 then
      redis.call('PEXPIRE', account.requests, account.window)
    end
  end
end
return false
