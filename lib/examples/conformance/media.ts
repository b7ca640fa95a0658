// The least that is still a picture or a sound, for the scenarios that want one.

/** One red pixel. */
export const image = {
  type: 'image',
  mimeType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC',
} as const;

/** Four samples of silence. */
export const audio = {
  type: 'audio',
  mimeType: 'audio/wav',
  data: 'UklGRigAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQQAAACAgICA',
} as const;
