from swkeys.cli.main import main

main()
