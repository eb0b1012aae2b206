# desk.mjs, beside this file, is the other end.
connections:
  workshop:
    type: webhook
    url: http://127.0.0.1:4000
    secret: ${DESK_SECRET}
