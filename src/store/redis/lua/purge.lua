-- Deletes one batch of the turns of discarded conversations. Returns whether there may be more.
local batch_size = tonumber(ARGV[1])
local queue = key('conversations', 'discarded')
for _ = 1, batch_size do
  local discarded_turns = redis.call('LINDEX', queue, 0)
  if not discarded_turns then
    return 0
  end
  local turn = redis.call('ZPOPMIN', discarded_turns)[1]
  if turn then
    redis.call('UNLINK', key('turn', turn))
  else
    redis.call('LPOP', queue)
  end
end
return 1
