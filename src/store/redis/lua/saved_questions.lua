-- With no owner, everyone's.
local dataset, owner = unpack(ARGV)
local list = owner and key('questions-of', owned(owner, dataset)) or key('questions-on', dataset)
local found = {}
for _, id in ipairs(redis.call('ZREVRANGE', list, 0, -1)) do
  local question, sql = unpack(redis.call('HMGET', key('question', id), 'question', 'sql'))
  if question then
    table.insert(found, { id, question, sql })
  end
end
return found
