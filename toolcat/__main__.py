from toolcat.cli.main import main

main()
