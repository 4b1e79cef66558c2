"""What people run: the command line, its reports and the web page."""
