from feedhunt.cli import main

main()
