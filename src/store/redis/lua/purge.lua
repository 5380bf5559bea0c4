-- Deletes one batch of the turns of discarded conversations, and returns whether there are more.
local queue = key('conversations', 'discarded')
for _ = 1, tonumber(ARGV[1]) do
  local turns = redis.call('LINDEX', queue, 0)
  if not turns then
    return 0
  end
  local turn = redis.call('ZPOPMIN', turns)[1]
  if turn then
    redis.call('UNLINK', key('turn', turn))
  else
    redis.call('LPOP', queue)
  end
end
return 1
