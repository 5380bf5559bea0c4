-- Reads one page of turns, the latest first. It begins at `last_turn` if that is given, and else at the cursor.
-- Returns the next page's cursor and the turns.
local owner, id, max_table_bytes, cursor, page_size, last_turn = unpack(ARGV)
local conversation = owned(owner, id)
local running = running_turn(conversation)

-- The size of each table, with the table itself if it is small enough.
local function read_tables(turn, count)
  local tables = {}
  for position = 0, count - 1 do
    local field = 'result:' .. position
    local bytes = redis.call('HSTRLEN', key('turn', turn), field)
    local json = bytes <= tonumber(max_table_bytes) and redis.call('HGET', key('turn', turn), field)
    table.insert(tables, { bytes, json })
  end
  return tables
end

if last_turn then
  cursor = redis.call('ZSCORE', key('turns', conversation), last_turn)
end
if not cursor then
  return { false, {} }
end
local turns, next_cursor = read_page(key('turns', conversation), cursor, page_size)

local found = {}
for _, turn in ipairs(turns) do
  local body, feedback, steps, table_count =
    unpack(redis.call('HMGET', key('turn', turn), 'body', 'feedback', 'steps', 'results'))
  if body then
    local holds_lease = turn == running and 1 or 0
    table.insert(found, { body, feedback, holds_lease, steps, read_tables(turn, tonumber(table_count)) })
  end
end
return { next_cursor, found }
