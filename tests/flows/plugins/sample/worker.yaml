slug: worker
name: Worker
config: {colour: red}
