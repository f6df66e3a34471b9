"""The search site and the interfaces for programs: a thin face over the services of `feedhunt.app`."""
