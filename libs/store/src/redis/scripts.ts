// KEYS[1] is the shard's prefix, which holds its hash tag, so every key and channel made from it is in the same slot.
//
// A run is one hash:  r record  s state  i oldest input  i<seq> later input  o<key> "seq:fingerprint"
// The record is one MessagePack map, since a script's time goes on its calls and their arguments:
//   head, tail, token, leaseEnd, claims, wake, parked, filled (a slot, since the claim), journal (it has one)

const SHARED = `
local shard = KEYS[1]
local function runKey(kind, id) return shard .. 'run:' .. kind .. ':' .. id end
local function journalKey(kind, id) return shard .. 'journal:' .. kind .. ':' .. id end
local function read(record) return record and cmsgpack.unpack(record) end
local function setDue(kind, id, at)
  if at then redis.call('ZADD', shard .. 'due:' .. kind, at, id)
  else redis.call('ZREM', shard .. 'due:' .. kind, id) end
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
local function apply(i, now)
  local touched = false
  while i <= #ARGV do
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

// A full Redis refuses new inputs, up front and whole. What it has accepted still finishes, and erasures free its memory.
const admitting = (body: string): string => ['#!lua', SHARED, body].join('\n');
const script = (...parts: string[]): string => ['#!lua flags=allow-oom', SHARED, ...parts].join('\n');

/** kind, id, input, now, create, max depth, [once key, fingerprint] → status, seq, idle or fingerprint */
const accept = admitting(`
local kind, id, once = ARGV[1], ARGV[2], ARGV[7]
local key = runKey(kind, id)
local run = read(redis.call('HGET', key, 'r'))
if not run and ARGV[5] == '' then return {'missing'} end
local first = run and once and redis.call('HGET', key, 'o' .. once)
if first then
  local seq, fingerprint = string.match(first, '^(%d+):(.*)$')
  return {'duplicate', tonumber(seq), fingerprint}
end
if run and run.tail - run.head + 1 >= tonumber(ARGV[6]) then return {'full'} end
local seq, idle = append(kind, id, key, run, ARGV[3], ARGV[4])
if once then redis.call('HSET', key, 'o' .. once, seq .. ':' .. ARGV[8]) end
return {'accepted', seq, idle and 1 or 0}
`);

/** kind, id, token, now, lease end, wake input → nothing, or seq, input, state, claims, [journal] */
const claim = script(`
local kind, id, now = ARGV[1], ARGV[2], tonumber(ARGV[4])
local key = runKey(kind, id)
local record, input, state = unpack(redis.call('HMGET', key, 'r', 'i', 's'))
local run = read(record)
if not run then setDue(kind, id); return end
if run.leaseEnd and run.leaseEnd > now then return end
local empty = run.head > run.tail
if (empty or (run.parked and not run.filled)) and not (run.wake and run.wake <= now) then setDue(kind, id, run.wake); return end
if empty then
  run.tail, input = run.head, ARGV[6]
  redis.call('HSET', key, 'i', input)
end
run.token, run.leaseEnd, run.claims, run.parked, run.filled = ARGV[3], tonumber(ARGV[5]), (run.claims or 0) + 1, nil, nil
redis.call('HSET', key, 'r', cmsgpack.pack(run))
setDue(kind, id, ARGV[5])
return {run.head, input, state or '', run.claims, run.journal and redis.call('HGETALL', journalKey(kind, id))}
`);

/** kind, id, token, now, lease end, mode, state, wake time, number of slots, slots and values…, operations… → status, or the next input in a list */
const commit = script(
  OPERATIONS,
  `
local kind, id, now, leaseEnd, mode, slots = ARGV[1], ARGV[2], ARGV[4], ARGV[5], ARGV[6], tonumber(ARGV[9])
local wake = ARGV[8] ~= '' and ARGV[8] or nil
local key = runKey(kind, id)
local run = read(redis.call('HGET', key, 'r'))
if not run or run.token ~= ARGV[3] then return 'lost' end
for slot = 1, slots do redis.call('HSETNX', journalKey(kind, id), ARGV[8 + 2 * slot], ARGV[9 + 2 * slot]) end
if apply(10 + 2 * slots, now) then
  run = read(redis.call('HGET', key, 'r'))
  -- An operation has erased it.
  if not run or not run.token then return 'released' end
end
if slots > 0 then run.journal, run.claims = true, 1 end

local function save(due, ...)
  redis.call('HSET', key, 'r', cmsgpack.pack(run), ...)
  setDue(kind, id, due)
end
if mode == 'keep' then
  run.leaseEnd = tonumber(leaseEnd)
  save(leaseEnd)
  return 'kept'
end
if mode ~= 'finish' then
  run.token, run.leaseEnd, run.parked, run.wake = nil, nil, true, tonumber(wake)
  if mode == 'park' then run.claims = nil end
  save(run.filled and now or wake)
  return run.filled and 'due' or 'released'
end

if run.journal then redis.call('UNLINK', journalKey(kind, id)) end
run = {head = run.head + 1, tail = run.tail, wake = tonumber(wake)}
if run.head <= run.tail then
  local input = redis.call('HGET', key, 'i' .. run.head)
  redis.call('HDEL', key, 'i' .. run.head)
  run.token, run.leaseEnd, run.claims = ARGV[3], tonumber(leaseEnd), 1
  save(leaseEnd, 's', ARGV[7], 'i', input)
  return {input}
end
redis.call('HDEL', key, 'i')
save(wake, 's', ARGV[7])
return wake and run.wake <= tonumber(now) and 'due' or 'released'
`,
);

/** now, operations… */
const write = script(OPERATIONS, 'apply(2, ARGV[1])');

/** channel → their number. Only the shard's own node knows it, and a script is sent there. */
const listeners = script(`return redis.call('PUBSUB', 'SHARDNUMSUB', shard .. ARGV[1])[2]`);

export const SCRIPTS = { accept, claim, commit, write, listeners };
