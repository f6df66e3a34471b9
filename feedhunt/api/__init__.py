"""The one Python API, which the command line and the web pages both call."""
