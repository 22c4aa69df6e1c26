"""The page that a watch keeps on the present moment. It is rewritten every few seconds, so it is light."""
