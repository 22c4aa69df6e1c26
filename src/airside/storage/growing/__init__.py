"""Tables that grow while others read them."""
