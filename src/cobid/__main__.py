from cobid.cli.app import main

main()
