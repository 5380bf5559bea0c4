-- Reads the turn `only_turn`, or if that is absent, one page of turns, the latest first.
-- Returns the next page's cursor and the turns.
local owner, id, rows_flag, cursor, page_size, only_turn = unpack(ARGV)
local conversation = owned(owner, id)
local running = running_turn(conversation)

local function read_results(turn, count)
  local results = {}
  for position = 0, count - 1 do
    table.insert(results, redis.call('HGET', key('turn', turn), 'result:' .. position))
  end
  return results
end

local turns = {}
local next_cursor = false
if not only_turn then
  turns, next_cursor = read_page(key('turns', conversation), cursor, page_size)
elseif has_turn(conversation, only_turn) then
  turns = { only_turn }
end

local found = {}
for _, turn in ipairs(turns) do
  local body, feedback, steps, result_count =
    unpack(redis.call('HMGET', key('turn', turn), 'body', 'feedback', 'steps', 'results'))
  if body then
    local holds_lease = turn == running and 1 or 0
    local results = {}
    if rows_flag == '1' then
      results = read_results(turn, tonumber(result_count))
    end
    table.insert(found, { body, feedback, holds_lease, steps, results })
  end
end
return { next_cursor, found }
