local owner, id = unpack(ARGV)
if redis.call('HGET', key('question', id), 'owner') ~= owner then
  return 0
end
forget_question(id)
return 1
