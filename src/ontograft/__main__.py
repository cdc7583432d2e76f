from ontograft.cli import main

main()
