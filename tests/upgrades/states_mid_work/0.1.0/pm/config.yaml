identity:
  name: pm
