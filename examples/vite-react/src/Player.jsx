// Plays a test card that it draws itself, so that the example needs no video file.
import { useEffect, useRef } from 'react';
import { useNavigate } from 'react-router';
import { useKeys } from './keys.js';

const FRAME_MS = 40;

function showTestCard(video) {
  const canvas = document.createElement('canvas');
  const pen = canvas.getContext('2d');
  const timer = setInterval(() => {
    pen.fillStyle = `hsl(${(performance.now() / 50) % 360}, 50%, 40%)`;
    pen.fillRect(0, 0, canvas.width, canvas.height);
  }, FRAME_MS);
  video.srcObject = canvas.captureStream();
  return () => clearInterval(timer);
}

export function Player() {
  const navigate = useNavigate();
  const video = useRef(null);
  useEffect(() => showTestCard(video.current), []);
  useKeys({
    Enter: () => (video.current.paused ? video.current.play() : video.current.pause()),
    Escape: () => navigate(-1),
  });
  return <video ref={video} width="640" autoPlay muted />;
}
