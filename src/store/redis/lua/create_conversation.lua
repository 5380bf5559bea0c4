local owner, id, dataset = unpack(ARGV)
local conversation, time = owned(owner, id), now()
if redis.call('EXISTS', key('conversation', conversation)) == 0 then
  redis.call('HSET', key('conversation', conversation),
    'owner', owner, 'id', id, 'dataset', dataset, 'title', '', 'title_words', '', 'updated_at', time)
  redis.call('ZADD', key('conversations', 'all'), time, conversation)
end
