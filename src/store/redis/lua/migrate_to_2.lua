-- Takes a store from format 1 to format 2, in which saved questions are documents.
--
-- Redis runs nothing else during a script, so no replica sees half of this, and a second one finds it done. It spells
-- out its keys and does not use the prelude, so that later formats do not change what it does.

local function migrate_saved_question(old_key)
  local id = string.sub(old_key, #'causette:question:' + 1)
  local owner, dataset, question, sql = unpack(redis.call('HMGET', old_key, 'owner', 'dataset', 'question', 'sql'))
  if not owner then
    -- SCAN may return a key twice.
    return
  end
  local owned_dataset = #owner .. ':' .. owner .. ':' .. dataset
  local old_scope_list = 'causette:questions-on:' .. dataset
  local old_owner_list = 'causette:questions-of:' .. owned_dataset
  local score = redis.call('ZSCORE', old_scope_list, id) or 0

  -- The copy comes before the deletion, so that an error in between loses nothing.
  redis.call('HSET', 'causette:document:saved_question:' .. id,
    'owner', owner,
    'scope', dataset,
    'version', 'migrated',
    'body', cjson.encode({ format = 1, question = question, sql = sql }))
  redis.call('ZADD', 'causette:documents-in:saved_question:' .. dataset, score, id)
  redis.call('ZADD', 'causette:documents-of:saved_question:' .. owned_dataset, score, id)

  redis.call('DEL', old_key)
  redis.call('ZREM', old_scope_list, id)
  redis.call('ZREM', old_owner_list, id)
end

if redis.call('HGET', 'causette:store', 'format') == '1' then
  -- Format 1 has no list of all its saved questions, and a restricted user may not run KEYS.
  local cursor = '0'
  repeat
    local next_cursor, old_keys = unpack(redis.call('SCAN', cursor, 'MATCH', 'causette:question:*', 'COUNT', 1000))
    for _, old_key in ipairs(old_keys) do
      migrate_saved_question(old_key)
    end
    cursor = next_cursor
  until cursor == '0'
  redis.call('HSET', 'causette:store', 'format', '2')
end

