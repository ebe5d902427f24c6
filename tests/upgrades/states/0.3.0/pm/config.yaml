flows:
  keep_days: 36500
identity:
  name: pm
plugins:
  enabled:
  - portfolio
  - review
portfolio:
  follow: true
