"""Commands for whoever runs the services. They open the key store directly."""
