-- Marks an empty database as a store. Returns the store's format and id.
local format, id = unpack(ARGV)
if redis.call('EXISTS', 'causette:store') == 0 then
  redis.call('HSET', 'causette:store', 'format', format, 'id', id)
end
return redis.call('HMGET', 'causette:store', 'format', 'id')
