from protoagent.cli.main import main

main()
