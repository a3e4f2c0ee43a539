from bendlet.cli import main

raise SystemExit(main())
