socket:
  url: ws://127.0.0.1:8765/twilio
  dialect: twilio
sandboxed: true
