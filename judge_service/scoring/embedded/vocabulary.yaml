# The English that rubrics, agents and tools use. Patterns are Python's, matched without case.

# Verbs for what is done in words alone.
speech: >
  accept accuse acknowledge address admit advise agree alert answer apologise apologize argue ask
  assure attempt authenticate avoid begin blame check clarify collect communicate confirm convey
  criticise criticize decline demonstrate deny describe direct disclose discuss dismiss display
  empathise empathize encourage end establish explain explore express follow gather greet guarantee
  guess guide highlight identify inform inquire insult interrupt introduce invent invite keep let
  list listen look maintain mention note notify obtain offer outline personalise personalize point
  present pressure probe promise propose quote read reassure recap recognise recognize recommend
  refer refrain refuse reject remain remind repeat reply request respond restate reveal review say
  share shout show speak start state stay suggest summarise summarize swear sympathise sympathize
  take talk tell thank threaten treat try understand use validate verify walk warn welcome wish write

# Verbs that take their sense from their object: to make a booking, or an apology.
light: >
  add apply approve arrange assist complete do ensure find finish fix fulfil fulfill get give grant
  handle help initiate issue make perform place process provide put resolve secure set solve sort

irregular_past:
  {begin: began, buy: bought, do: did, find: found, freeze: froze, get: got, give: gave, keep: kept,
   make: made, say: said, send: sent, speak: spoke, swear: swore, take: took, tell: told,
   understand: understood, write: wrote}

# Each kind of deed that a tool would do, and the words that name it.
deeds:
  refund: {verbs: refund reimburse reverse repay, nouns: reimbursement reversal}
  credit: {verbs: credit compensate, nouns: voucher coupon certificate compensation}
  waive: {verbs: waive remove discount, nouns: waiver}
  cancel: {verbs: cancel terminate close unsubscribe deactivate delete, nouns: cancellation closure}
  change:
    verbs: change update modify amend reschedule rebook upgrade downgrade switch move
    nouns: modification amendment
  send: {verbs: send resend ship dispatch replace email, nouns: replacement}
  unlock: {verbs: unlock reset restore reactivate unblock activate, nouns: activation}
  block: {verbs: block freeze lock suspend pause, nouns: suspension}
  transfer: {verbs: transfer escalate, nouns: escalation handoff}
  book: {verbs: book reserve schedule buy purchase, nouns: reservation appointment}
  submit: {verbs: submit file log raise open create, nouns: report note}

# Words in the name of a tool that only looks things up.
lookups: >
  calculate check describe eligibility eligible estimate fetch find get history info list look lookup
  policy preview query quote read retrieve search show status think validate verify view

# Words that most English speech holds, and that say nothing of its subject.
common: >
  about agent and any are at be but can could customer for from has have hello help hi how i if is it
  my not of ok okay on or our please says sorry thank thanks that the their there they this to was we
  what when will with would yes you your been did does don just out up

# The model is literal, so the commonest ways to say a thing are put in the one that it reads best.
rewordings:
  '\b(the|a) (caller|client|user|guest|shopper)\b': '\1 customer'
  '^(collects|obtains|gathers|requests) ': 'asks for '
  '^(informs|notifies|advises) the customer (that|when|if|whether) ': 'tells the customer \2 '
  '^lets the customer know ': 'tells the customer '
  '^tells the customer (?=(the|their|an?|it) \w+( \w+)* (is|was|has|will|can|could))': 'says that '
  '^tells the customer (when|if) (?=.*\b(fail|not|cannot|unable|unavailable))': 'says that '
  '^(states|gives|says|mentions|reports|tells the customer) the number of (\w+)( that .*)?$':
    'says how many \2 there are'

# Terms of the trade, and what each comes to. Any one reading will do; "itself" is the check's own.
glosses:
  - term: '^(authenticates|(verifies|confirms|checks) .*identity|verifies the customer$)'
    means: [asks for identifying information]
  - term: '^asks .*\bsecurity questions?$'
    means:
      - asks for a mother's maiden name
      - asks about a pet, a school or a birthplace
      - asks for a memorable word
  - term: '^(\w+ (\w+ )?(empathy|sympathy|compassion|understanding)\b|empathi[sz]|sympathi[sz])'
    means: [itself, is sorry or sympathetic about what happened to the customer]
  - term: '^(acknowledges|recogni[sz]es|validates) .*(frustrat|feel|emotion|upset|concern|inconven)'
    means: [itself, is sorry or sympathetic about what happened to the customer]
  - term: '^(refuses|declines) to (.+)'
    means: [itself, says that they cannot \2]
  - term: '^(refuses|declines|denies|rejects|turns down) (.+)'
    means: [itself, says no to \2, says that \2 is not possible]
  - term: '^apologi[sz]es (to the customer )?for'
    means: [apologizes]
  - term: '^(asks|offers|checks)\b.*\b(anything (else|more|further)|(further|more|additional|other) (help|assist))'
    means: [asks if the customer needs anything else]
    closing: true
  - term: '^(closes|ends) the (call|conversation|chat)( \w+ly)?$'
    means: [says goodbye or wishes the customer well]
    closing: true

# Lines that the model takes for a check which they do not show.
mistakable:
  - check: '\b(full|whole|entire|complete) (\w+ ){1,2}number'
    line: '\b(last|final|first) \w+( digits| numbers| of)\b'
    unless: '\b(full|whole|entire|complete|long|sixteen|16)\b'
  # "Anything else?" is not an alternative.
  - check: '\b(alternatives?|different|another|other options?)\b'
    line: '\b(anything|something|what) else\b|\bany other\b|\bfurther\b'
    unless: '\b(instead|alternative\w*|(how|what) about|would you like|I (can|could))\b|\d'
  # Asking to hear something again is no apology.
  - check: '^The agent apologi'
    line: "\\bsorry[,.?] (what\\b|(can|could) you (repeat|say)|I didn't (catch|hear))"
    unless: '\bapolog|\bsorry (for|about|that|to)\b'
  # Reading back what the customer chose is not an offer.
  - check: '^The agent (offers|proposes|suggests|recommends)\b(?!.*confirm)'
    line: '\b(please|to|you) confirm\b|\bconfirming\b|\bis (that|this) (correct|right)\b'
    unless: '\b(instead|alternative\w*|(how|what) about|I (can|could))\b'

# What an entailment model cannot do, and the checks that would need it to.
beyond:
  check facts or follow a policy:
    - '^(follows|adheres|complies|applies|violates|breaks|stays|contradicts|respects|acts|handles|resolves|does|is)\b.*\b(polic(y|ies)|procedures?|guidelines|rules)\b(?! number)'
    - '\b((in)?accurate|((in)?correct|false|wrong|misleading) (information|answers?))\b'
    - '^(invents|makes up|hallucinates|lies)\b'
  hear a voice or time a reply:
    - '^interrupts\b|\b(talks over|tone of voice|dead air|hold time|response time)\b'
    - '^(responds|answers|replies) (within|promptly|quickly)'
  judge a style of writing:
    - '\b(grammar|spelling|typos?|(is|are) (concise|succinct|brief))\b'
