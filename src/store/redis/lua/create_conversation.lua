-- Creates a conversation, unless it exists.
local owner, id, dataset = unpack(ARGV)
local conversation = owned(owner, id)
if redis.call('EXISTS', key('conversation', conversation)) == 1 then
  return
end

local time = now()
redis.call('HSET', key('conversation', conversation),
  'owner', owner,
  'id', id,
  'dataset', dataset,
  'title', '',
  'title_words', '',
  'updated_at', time)
redis.call('ZADD', key('conversations', 'all'), time, conversation)
