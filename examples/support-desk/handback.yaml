# The help line of a shop for outdoor gear. It needs no model and no back end.
entry: Front_Desk
locale: en-US

escalation:
  post_agent: return
  pickup_within: 10m
  # A customer who asks for a person gets one, whichever agent they are talking to.
  on_request: { queue: general }

sla:
  due: 4h
  levels:
    - { team: leads, due: 4h }
  policies:
    - { priority: critical, first_response: 1m }

# These stand in for the shop's systems. Give each tool an endpoint, and delete its samples.
sample_results:
  check_sign_in:
    - when: { pin: '2468' }
      result: { ok: true, customer_id: C-1001 }
    - result: { ok: false }
  find_order:
    - when: { order_id: A-100 }
      result: { found: true, item: headlamp, total: 35, age_days: 6, progress: delivered }
    - when: { order_id: A-200 }
      result: { found: true, item: tent, total: 480, age_days: 12, progress: delivered }
    - when: { order_id: A-300 }
      result: { found: true, item: stove, total: 90, age_days: 75, progress: delivered }
    - when: { order_id: A-400 }
      result: { found: true, item: rucksack, total: 140, age_days: 1, progress: out for delivery }
    - result: { found: false }
  pay_refund:
    result: { reference: RF-7001 }
