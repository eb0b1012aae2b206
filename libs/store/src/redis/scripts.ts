// KEYS[1] is the shard's prefix, which holds its hash tag, so every key made from it is in the same slot.
//
// A run is one hash:  h head  t tail  i<seq> input  s state  l lease token  u lease end  c claims
//                     w wake time  k parked  p slot filled since the claim  j has a journal  o<key> "seq:fingerprint"

const SHARED = `
local shard = KEYS[1]
local function runKey(kind, id) return shard .. 'run:' .. kind .. ':' .. id end
local function journalKey(kind, id) return shard .. 'journal:' .. kind .. ':' .. id end
local function setDue(kind, id, at)
  if at and at ~= '' then redis.call('ZADD', shard .. 'due:' .. kind, at, id)
  else redis.call('ZREM', shard .. 'due:' .. kind, id) end
end
local function append(kind, id, input, now, run)
  local seq = (tonumber(run[1]) or 0) + 1
  if run[1] then redis.call('HSET', runKey(kind, id), 't', seq, 'i' .. seq, input)
  else redis.call('HSET', runKey(kind, id), 'h', 1, 't', 1, 'i1', input) end
  -- Whoever holds the run finds the input at their commit.
  local idle = not run[2] and not run[3]
  if idle then redis.call('ZADD', shard .. 'due:' .. kind, 'LT', now, id) end
  return seq, idle
end
`;

const OPERATIONS = `
local function apply(i, now)
  while i <= #ARGV do
    local op, a, b, c = ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3]
    if op == 'append' then redis.call('RPUSH', shard .. a, b); i = i + 3
    elseif op == 'announce' then redis.call('PUBLISH', a, b); i = i + 3
    elseif op == 'score' then redis.call('ZADD', shard .. a, c, b); i = i + 4
    elseif op == 'unscore' then redis.call('ZREM', shard .. a, b); i = i + 3
    elseif op == 'increment' then
      if redis.call('HINCRBY', shard .. a, b, c) == 0 then redis.call('HDEL', shard .. a, b) end
      i = i + 4
    elseif op == 'put' then redis.call('SET', shard .. a, b); i = i + 3
    elseif op == 'putIfAbsent' then redis.call('SET', shard .. a, b, 'NX'); i = i + 3
    elseif op == 'delete' then redis.call('UNLINK', shard .. a); i = i + 2
    elseif op == 'send' then append(a, b, c, now, redis.call('HMGET', runKey(a, b), 't', 'l', 'k')); i = i + 4
    elseif op == 'erase' then redis.call('UNLINK', runKey(a, b), journalKey(a, b)); setDue(a, b); i = i + 3
    elseif op == 'fill' then
      local run = redis.call('HMGET', runKey(a, b), 'h', 'l')
      if run[1] == c and redis.call('HSETNX', journalKey(a, b), ARGV[i + 4], ARGV[i + 5]) == 1 then
        redis.call('HSET', runKey(a, b), 'p', 1, 'j', 1)
        if not run[2] then setDue(a, b, now) end
      end
      i = i + 6
    else error('unknown operation ' .. op) end
  end
end
`;

// A full Redis refuses new inputs, up front and whole. What it has accepted still finishes, and erasures free its memory.
const admitting = (body: string): string => ['#!lua', SHARED, body].join('\n');
const script = (...parts: string[]): string => ['#!lua flags=allow-oom', SHARED, ...parts].join('\n');

/** kind, id, input, now, create, max depth, once key, fingerprint → status, seq, idle or fingerprint */
const accept = admitting(`
local kind, id, once = ARGV[1], ARGV[2], ARGV[7]
local key = runKey(kind, id)
local run = redis.call('HMGET', key, 't', 'l', 'k', 'h', 'o' .. once)
if not run[1] and ARGV[5] == '' then return {'missing'} end
if run[5] then
  local seq, fingerprint = string.match(run[5], '^(%d+):(.*)$')
  return {'duplicate', tonumber(seq), fingerprint}
end
if run[1] and run[1] - run[4] + 1 >= tonumber(ARGV[6]) then return {'full'} end
local seq, idle = append(kind, id, ARGV[3], ARGV[4], run)
if once ~= '' then redis.call('HSET', key, 'o' .. once, seq .. ':' .. ARGV[8]) end
return {'accepted', seq, idle and 1 or 0}
`);

/** kind, id, token, now, lease end, wake input → nothing, or seq, input, state, claims, journal */
const claim = script(`
local kind, id, now = ARGV[1], ARGV[2], tonumber(ARGV[4])
local key = runKey(kind, id)
local head, tail, leaseEnd, wake, parked, filled, state, claims, journal =
  unpack(redis.call('HMGET', key, 'h', 't', 'u', 'w', 'k', 'p', 's', 'c', 'j'))
if not head then setDue(kind, id); return end
if wake == '' then wake = false end
if leaseEnd and tonumber(leaseEnd) > now then return end
local empty = tonumber(head) > tonumber(tail)
if (empty or (parked and not filled)) and not (wake and tonumber(wake) <= now) then setDue(kind, id, wake); return end
if empty then redis.call('HSET', key, 't', head, 'i' .. head, ARGV[6]) end
if parked or filled then redis.call('HDEL', key, 'k', 'p') end
claims = (tonumber(claims) or 0) + 1
redis.call('HSET', key, 'l', ARGV[3], 'u', ARGV[5], 'c', claims)
setDue(kind, id, ARGV[5])
return {tonumber(head), redis.call('HGET', key, 'i' .. head), state or '', claims, journal and redis.call('HGETALL', journalKey(kind, id)) or {}}
`);

/** kind, id, token, now, lease end, mode, state, wake time, number of slots, slots and values…, operations… → status, next input */
const commit = script(
  OPERATIONS,
  `
local kind, id, now, leaseEnd, mode, wake, slots = ARGV[1], ARGV[2], ARGV[4], ARGV[5], ARGV[6], ARGV[8], tonumber(ARGV[9])
local key = runKey(kind, id)
if redis.call('HGET', key, 'l') ~= ARGV[3] then return {'lost'} end
for slot = 1, slots do redis.call('HSETNX', journalKey(kind, id), ARGV[8 + 2 * slot], ARGV[9 + 2 * slot]) end
if slots > 0 then redis.call('HSET', key, 'j', 1, 'c', 1) end
apply(10 + 2 * slots, now)

local head, tail, filled, journal = unpack(redis.call('HMGET', key, 'h', 't', 'p', 'j'))
if not head then return {'released'} end
if mode == 'keep' then
  redis.call('HSET', key, 'u', leaseEnd)
  setDue(kind, id, leaseEnd)
  return {'kept'}
end
if mode ~= 'finish' then
  if mode == 'park' then redis.call('HDEL', key, 'l', 'u', 'c') else redis.call('HDEL', key, 'l', 'u') end
  redis.call('HSET', key, 'k', 1, 'w', wake)
  setDue(kind, id, filled and now or wake)
  return {filled and 'due' or 'released'}
end

if journal then redis.call('UNLINK', journalKey(kind, id)) end
local next = head + 1
if next <= tonumber(tail) then
  redis.call('HDEL', key, 'i' .. head, 'p', 'j')
  redis.call('HSET', key, 'h', next, 's', ARGV[7], 'u', leaseEnd, 'c', 1)
  setDue(kind, id, leaseEnd)
  return {'next', redis.call('HGET', key, 'i' .. next)}
end
redis.call('HDEL', key, 'i' .. head, 'p', 'j', 'l', 'u', 'c', 'w')
if wake == '' then redis.call('HSET', key, 'h', next, 's', ARGV[7])
else redis.call('HSET', key, 'h', next, 's', ARGV[7], 'w', wake) end
setDue(kind, id, wake)
return {wake ~= '' and tonumber(wake) <= tonumber(now) and 'due' or 'released'}
`,
);

/** now, operations… */
const write = script(OPERATIONS, 'apply(2, ARGV[1])');

export const SCRIPTS = { accept, claim, commit, write };
