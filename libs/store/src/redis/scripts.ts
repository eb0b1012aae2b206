// A script runs several calls. Each has a key: its shard's prefix, which holds a hash tag, so every key and channel made
// from it is in the same slot. In ARGV each has its name, the number of its arguments, and those.
//
// A run is one hash:  r record  s state  i oldest input  i<seq> later input  o<key> "seq:fingerprint"
// The record is one MessagePack map, since a script's time goes on its calls and their arguments:
//   head, tail, token, leaseEnd, claims, wake, parked, filled (a slot, since the claim), journal (it has one)

const SHARED = `
local shard
local calls = {}
local function runKey(kind, id) return shard .. 'run:' .. kind .. ':' .. id end
local function journalKey(kind, id) return shard .. 'journal:' .. kind .. ':' .. id end
local function read(record) return record and cmsgpack.unpack(record) end
local function setDue(kind, id, at)
  if at then redis.call('ZADD', shard .. 'due:' .. kind, at, id)
  else redis.call('ZREM', shard .. 'due:' .. kind, id) end
end
local function save(kind, id, key, run, due, ...)
  redis.call('HSET', key, 'r', cmsgpack.pack(run), ...)
  setDue(kind, id, due)
end
local function append(kind, id, key, run, input, now)
  run = run or {head = 1, tail = 0}
  run.tail = run.tail + 1
  redis.call('HSET', key, 'r', cmsgpack.pack(run), run.tail == run.head and 'i' or 'i' .. run.tail, input)
  -- Whoever holds the run finds the input at their commit.
  local idle = not run.token and not run.parked
  if idle then redis.call('ZADD', shard .. 'due:' .. kind, 'LT', now, id) end
  return run.tail, idle
end
`;

const OPERATIONS = `
-- Gives true when it may have changed a run.
local function apply(i, last, now)
  local touched = false
  while i <= last do
    local op, a, b, c = ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3]
    if op == 'append' then
      redis.call('RPUSH', shard .. a, b)
      if c ~= '' then redis.call('SPUBLISH', shard .. c, ARGV[i + 4] .. '\\n' .. b) end
      i = i + 5
    elseif op == 'announce' then redis.call('SPUBLISH', shard .. a, b); i = i + 3
    elseif op == 'score' then redis.call('ZADD', shard .. a, c, b); i = i + 4
    elseif op == 'unscore' then redis.call('ZREM', shard .. a, b); i = i + 3
    elseif op == 'increment' then
      if redis.call('HINCRBY', shard .. a, b, c) == 0 then redis.call('HDEL', shard .. a, b) end
      i = i + 4
    elseif op == 'put' then redis.call('SET', shard .. a, b); i = i + 3
    elseif op == 'putIfAbsent' then redis.call('SET', shard .. a, b, 'NX'); i = i + 3
    elseif op == 'delete' then redis.call('UNLINK', shard .. a); i = i + 2
    else
      local key = runKey(a, b)
      local run = read(redis.call('HGET', key, 'r'))
      touched = true
      if op == 'send' then append(a, b, key, run, c, now); i = i + 4
      elseif op == 'erase' then redis.call('UNLINK', key, journalKey(a, b)); setDue(a, b); i = i + 3
      elseif op == 'fill' then
        if run and run.head == tonumber(c) and redis.call('HSETNX', journalKey(a, b), ARGV[i + 4], ARGV[i + 5]) == 1 then
          run.filled, run.journal = true, true
          redis.call('HSET', key, 'r', cmsgpack.pack(run))
          if not run.token then setDue(a, b, now) end
        end
        i = i + 6
      else error('unknown operation ' .. op) end
    end
  end
  return touched
end
`;

/** → status, seq, idle or fingerprint */
const ACCEPT = `
function calls.accept(first, last)
  local kind, id, input, now, create, maxDepth, once, fingerprint = unpack(ARGV, first, last)
  local key = runKey(kind, id)
  local run = read(redis.call('HGET', key, 'r'))
  if not run and create == '' then return {'missing'} end
  local earlier = run and once and redis.call('HGET', key, 'o' .. once)
  if earlier then
    local seq, itsFingerprint = string.match(earlier, '^(%d+):(.*)$')
    return {'duplicate', tonumber(seq), itsFingerprint}
  end
  if run and run.tail - run.head + 1 >= tonumber(maxDepth) then return {'full'} end
  local seq, idle = append(kind, id, key, run, input, now)
  if once then redis.call('HSET', key, 'o' .. once, seq .. ':' .. fingerprint) end
  return {'accepted', seq, idle and 1 or 0}
end
`;

/** → nothing, or seq, input, state, claims, journal */
const CLAIM = `
function calls.claim(first, last)
  local kind, id, token, now, leaseEnd, wakeInput = unpack(ARGV, first, last)
  local key = runKey(kind, id)
  local record, input, state = unpack(redis.call('HMGET', key, 'r', 'i', 's'))
  local run = read(record)
  now = tonumber(now)
  if not run then setDue(kind, id); return end
  if run.leaseEnd and run.leaseEnd > now then return end
  local empty = run.head > run.tail
  if (empty or (run.parked and not run.filled)) and not (run.wake and run.wake <= now) then setDue(kind, id, run.wake); return end
  if empty then
    run.tail, input = run.head, wakeInput
    redis.call('HSET', key, 'i', input)
  end
  run.token, run.leaseEnd, run.claims, run.parked, run.filled = token, tonumber(leaseEnd), (run.claims or 0) + 1, nil, nil
  save(kind, id, key, run, leaseEnd)
  return {run.head, input, state or '', run.claims, run.journal and redis.call('HGETALL', journalKey(kind, id))}
end
`;

/** The named arguments are followed by the slots and their values, then by operations. → status, or the next input in a list */
const COMMIT = `
function calls.commit(first, last)
  local kind, id, token, now, leaseEnd, mode, state, wake, slots = unpack(ARGV, first, first + 8)
  local key = runKey(kind, id)
  local run = read(redis.call('HGET', key, 'r'))
  if not run or run.token ~= token then return 'lost' end
  local operations = first + 9 + 2 * slots
  for at = first + 9, operations - 1, 2 do redis.call('HSETNX', journalKey(kind, id), ARGV[at], ARGV[at + 1]) end
  if apply(operations, last, now) then
    run = read(redis.call('HGET', key, 'r'))
    -- An operation has erased it.
    if not run or not run.token then return 'released' end
  end
  if slots ~= '0' then run.journal, run.claims = true, 1 end
  if wake == '' then wake = nil end

  if mode == 'keep' then
    run.leaseEnd = tonumber(leaseEnd)
    save(kind, id, key, run, leaseEnd)
    return 'kept'
  end
  if mode ~= 'finish' then
    run.token, run.leaseEnd, run.parked, run.wake = nil, nil, true, tonumber(wake)
    if mode == 'park' then run.claims = nil end
    save(kind, id, key, run, run.filled and now or wake)
    return run.filled and 'due' or 'released'
  end

  if run.journal then redis.call('UNLINK', journalKey(kind, id)) end
  run = {head = run.head + 1, tail = run.tail, wake = tonumber(wake)}
  if run.head <= run.tail then
    local input = redis.call('HGET', key, 'i' .. run.head)
    redis.call('HDEL', key, 'i' .. run.head)
    run.token, run.leaseEnd, run.claims = token, tonumber(leaseEnd), 1
    save(kind, id, key, run, leaseEnd, 's', state, 'i', input)
    return {input}
  end
  save(kind, id, key, run, wake, 's', state, 'i', '')
  return wake and run.wake <= tonumber(now) and 'due' or 'released'
end
`;

/** now, operations… */
const WRITE = `function calls.write(first, last) apply(first + 1, last, ARGV[first]) end`;

/** channel → their number. Only the shard's own node knows it, and a script is sent there. */
const LISTENERS = `function calls.listeners(first) return redis.call('PUBSUB', 'SHARDNUMSUB', shard .. ARGV[first])[2] end`;

/** One call's failure is its answer, and the others go on. */
const EACH_CALL = `
local answers, at = {}, 1
for place = 1, #KEYS do
  shard = KEYS[place]
  local last = at + 1 + ARGV[at + 1]
  local ok, answer = pcall(calls[ARGV[at]], at + 2, last)
  if ok then answers[place] = answer or false
  else answers[place] = type(answer) == 'table' and answer or redis.error_reply(answer) end
  at = last + 1
end
return answers
`;

// A full Redis refuses new inputs, up front and whole. What it has accepted still finishes, and erasures free its memory.
export const SCRIPTS = {
  admit: ['#!lua', SHARED, ACCEPT, EACH_CALL].join('\n'),
  work: ['#!lua flags=allow-oom', SHARED, OPERATIONS, CLAIM, COMMIT, WRITE, LISTENERS, EACH_CALL].join('\n'),
};

export type Call = 'accept' | 'claim' | 'commit' | 'write' | 'listeners';

export const scriptOf = (call: Call): keyof typeof SCRIPTS => (call === 'accept' ? 'admit' : 'work');
