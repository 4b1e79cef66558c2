"""Times barpoint and gnubg side by side, each as a user would drive it, on one core."""
