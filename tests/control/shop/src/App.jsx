// It has three faults, which test_vite.py finds and mends.
import { useState } from "react";

function Details({ product }) {
  return <p>Made by {product.maker.name}</p>;
}

export default function App() {
  const [isOpen, setOpen] = useState(false);
  const [note, setNote] = useState("");

  async function order(event) {
    event.preventDefault();
    const quantity = event.target.quantity.value;
    const response = await fetch("/api/orders", { method: "POST", body: JSON.stringify({ quantity }) });
    setNote(response.ok ? "Ordered" : "Something went wrong");
  }

  return (
    <main>
      <div onClick={() => setOpen(true)}>Details</div>
      {isOpen && <Details product={{}} />}
      <form onSubmit={order} className="order" style={{ width: 600 }}>
        <label>
          Quantity <input name="quantity" />
        </label>
        <button>Order</button>
      </form>
      <p>{note}</p>
    </main>
  );
}
