"""PacketEntities messages to entity events and writes."""
