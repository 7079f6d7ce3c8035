-- Included by the scripts that note how far into a scan's log replies have reached, and how far they
-- are known to have arrived.
local function note_read(key, sent_now, confirmed_now, unread_ref)
  local scan = redis.call('HMGET', key, 'delivered', 'confirmed')
  local sent = tonumber(scan[1]) or 0
  -- A scan with no 'confirmed' was stored when sending counted as arriving.
  local confirmed = tonumber(scan[2]) or sent
  sent = math.max(sent, tonumber(sent_now))
  if tonumber(confirmed_now) > confirmed then
    redis.call('HSET', key, 'delivered', sent, 'confirmed', confirmed_now, 'unread', unread_ref)
  else
    redis.call('HSET', key, 'delivered', sent, 'confirmed', confirmed)
  end
end
