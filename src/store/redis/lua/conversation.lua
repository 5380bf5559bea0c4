-- Returns a conversation's fields, or nil.
local owner, id = unpack(ARGV)
local conversation_key = key('conversation', owned(owner, id))
if redis.call('EXISTS', conversation_key) == 0 then
  return false
end
return redis.call('HMGET', conversation_key, 'id', 'dataset', 'title', 'updated_at')
