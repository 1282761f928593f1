"""Views that are made when they are read: sessions, entities, the journal and knowledge."""
