local owner, id = unpack(ARGV)
local fields = redis.call('HMGET', key('conversation', owned(owner, id)), 'id', 'dataset', 'title', 'updated_at')
return fields[1] and fields
