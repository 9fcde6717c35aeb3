from csnc.cli import main

main()
