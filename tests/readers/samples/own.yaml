transcript:
  - role: agent
    content: Hello, how can I help?
  - role: customer
    content: My parcel is late.
  - role: agent
    content: It arrives on Friday.
